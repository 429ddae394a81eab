// The chat list and its filter input. Arrow keys move the selection from either.
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from "react";
import type { ChatSummary } from "../../../model/chat.ts";
import { formatLocalMinute } from "../../../shared/time.ts";
import { Button, Icon } from "./controls.tsx";
import { Placeholder } from "./states.tsx";
import { useStrings } from "./strings.ts";
import { type ChatListing, getChatKey } from "./useChatList.ts";

/** The element ids and key handler that the filter input and the list share. */
interface ListKeys {
  listId: string;
  /** The element id of the selected row; undefined if the selected chat is not among the rows. */
  chosenRowId: string | undefined;
  onKeyDown(event: KeyboardEvent): void;
}

const STEP_BY_KEY: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

export function useListKeys(
  rows: ChatSummary[],
  chosen: ChatSummary | undefined,
  choose: (chat: ChatSummary | undefined) => void,
  onEnter: () => void,
): ListKeys {
  const listId = useId();
  const index = chosen ? rows.findIndex((row) => getChatKey(row) === getChatKey(chosen)) : -1;

  function onKeyDown(event: KeyboardEvent): void {
    // A Chinese input method also uses these keys during composition. Safari reports composition only as key code 229.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    const step = STEP_BY_KEY[event.key];
    if (step) choose(rows[Math.max(0, Math.min(rows.length - 1, index + step))]);
    else if (event.key === "Enter" && !event.repeat && index >= 0) onEnter();
    else return;
    event.preventDefault();
  }

  return { listId, chosenRowId: index < 0 ? undefined : `${listId}${index}`, onKeyDown };
}

interface FilterProps {
  keys: ListKeys;
  value: string;
  onChange(value: string): void;
}

export function ChatFilter({ keys, value, onChange }: FilterProps): ReactNode {
  const strings = useStrings();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // Autofocus in the panel only. In the tab, focus stays where it is.
    if (field.current?.closest(".dsweb-panel")) field.current.focus();
  }, []);
  return (
    <label className="dsweb-field">
      <Icon name="search" />
      <input
        ref={field}
        role="combobox"
        aria-expanded="true"
        aria-controls={keys.listId}
        aria-activedescendant={keys.chosenRowId}
        aria-label={strings.filter}
        placeholder={strings.filter}
        autoComplete="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={keys.onKeyDown}
      />
    </label>
  );
}

interface ListProps {
  rows: ChatSummary[];
  keys: ListKeys;
  choose(chat: ChatSummary): void;
  list: ChatListing;
  /** True while older pages load in search of filter matches. */
  searching: boolean;
  /** The number of matching chats beyond `rows`. */
  notShown: number;
}

/** The list's footer. It reports "no match" only when the list is complete. */
function ListEnd({ rows, list, searching, notShown }: ListProps): ReactNode {
  const strings = useStrings();
  if (searching) return <Placeholder text={strings.searching(list.chats.length)} busy />;
  if (list.loading) return <Placeholder text={strings.loadingChats} busy />;
  if (notShown > 0) return <small>{strings.notShown(notShown)}</small>;
  if (list.hasOlder && !list.failure) return <Button onClick={list.loadOlder}>{strings.loadOlder}</Button>;
  if (rows.length > 0) return null;
  if (list.failure || list.gaps.length > 0) return <Placeholder text={strings.noMatchSoFar(list.chats.length)} />;
  return <Placeholder text={list.chats.length > 0 ? strings.noMatch : strings.noChats} />;
}

export function ChatList(props: ListProps): ReactNode {
  const { rows, choose, list } = props;
  const { listId, chosenRowId, onKeyDown } = props.keys;
  const strings = useStrings();
  useEffect(() => {
    if (chosenRowId) document.getElementById(chosenRowId)?.scrollIntoView({ block: "nearest" });
  }, [chosenRowId]);
  const hasMultipleSites = list.chats.some(({ site }) => site !== list.chats[0]?.site);
  const formatMetadata = ({ updatedAt, site, pinned }: ChatSummary): string =>
    [formatLocalMinute(updatedAt), hasMultipleSites && site, pinned && strings.pinned].filter(Boolean).join(" · ");

  return (
    <div className="dsweb-chats" tabIndex={-1}>
      <div id={listId} role="listbox" aria-label={strings.chats}>
        {rows.map((chat, index) => (
          <div
            key={getChatKey(chat)}
            id={`${listId}${index}`}
            role="option"
            aria-selected={`${listId}${index}` === chosenRowId}
            tabIndex={-1}
            title={chat.title}
            onClick={() => choose(chat)}
            onKeyDown={onKeyDown}
          >
            <span>{chat.title}</span>
            <small>{formatMetadata(chat)}</small>
          </div>
        ))}
      </div>
      <ListEnd {...props} />
    </div>
  );
}
