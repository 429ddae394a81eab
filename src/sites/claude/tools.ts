import type { Part } from "../../model/chat.ts";
import { asArray, asNonEmptyString, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import { type PartList, toWebPages } from "../partList.ts";
import { insertCitationLinks } from "./citations.ts";
import { createFileHeader, parseArtifactHeader, type Workspace } from "./documents.ts";

/** For each tool that runs code: the input field that contains the code, and its language. */
const CODE_RUNNERS = new Map<unknown, [field: string, language: string]>([
  ["bash_tool", ["command", "bash"]],
  ["Bash", ["command", "bash"]],
  ["repl", ["code", "javascript"]],
]);

/** Maps each call to its result, and each such result to itself. Older exports have no ids, and pair by order. */
export function matchToolResults(blocks: JsonObject[]): Map<JsonObject, JsonObject> {
  const results = new Map<JsonObject, JsonObject>();
  const callsById = new Map<unknown, JsonObject>();
  let pendingCalls: JsonObject[] = [];
  for (const [index, block] of blocks.entries()) {
    if (block.type === "tool_use") {
      if (block.id) callsById.set(block.id, block);
      // Consecutive calls get their results in order. An earlier call without a result must not take a later call's
      // result.
      if (blocks[index - 1]?.type === "tool_use") pendingCalls.push(block);
      else pendingCalls = [block];
    } else if (block.type === "tool_result") {
      const call = callsById.get(block.tool_use_id) ?? pendingCalls.shift();
      if (call) results.set(call, block).set(block, block);
    }
  }
  return results;
}

function getToolOutput({ content }: JsonObject): string | undefined {
  const texts = asObjects(content).flatMap(({ type, text }) =>
    type === "knowledge" ? [] : (asNonEmptyString(text) ?? []),
  );
  return findString(content, texts.join("\n"));
}

function parseArtifactCall(input: JsonObject, workspace: Workspace, list: PartList): Part[] | undefined {
  const [key, header, oldText] = [
    asNonEmptyString(input.id) ?? "",
    parseArtifactHeader(input),
    asNonEmptyString(input.old_str),
  ];
  if (input.command === "update" && oldText)
    return workspace.edit(key, header, oldText, asNonEmptyString(input.new_str) ?? "");
  if (typeof input.content !== "string") return undefined;
  // The workspace keeps the text without links, since later edits quote it as it was written.
  const document = workspace.write(key, header, input.content);
  return [
    document.language ? document : { ...document, text: insertCitationLinks(document.text, input.md_citations, list) },
  ];
}

/** Returns an attachment for each of `paths` whose content is not in `workspace`, such as a shell command's output. */
function createFileAttachments(paths: unknown[], workspace: Workspace): Part[] {
  return [...new Set(paths)].flatMap((path): Part[] => {
    if (typeof path !== "string" || workspace.documents.has(path)) return [];
    const { name } = createFileHeader(path);
    return [{ type: "attachment", name }];
  });
}

/** Returns the documents or files that tool `name` wrote. Returns undefined if it is not a writing tool. */
function parseWriteCall(name: string, input: JsonObject, workspace: Workspace, list: PartList): Part[] | undefined {
  const path = findString(input.path, input.file_path);
  const text = input.file_text ?? input.content;
  switch (name) {
    case "artifacts":
      return parseArtifactCall(input, workspace, list);
    case "create_file":
    case "Write":
      return path && typeof text === "string" ? [workspace.write(path, createFileHeader(path), text)] : undefined;
    case "str_replace":
    case "Edit": {
      const [oldText, newText] = [
        asNonEmptyString(input.old_str ?? input.old_string),
        asNonEmptyString(input.new_str ?? input.new_string),
      ];
      if (!path) return undefined;
      return workspace.edit(path, createFileHeader(path), oldText ?? "", newText ?? "", input.replace_all === true);
    }
    case "present_files":
      return createFileAttachments(asArray(input.filepaths), workspace);
    case "Artifact":
      return path
        ? [
            { type: "tool", name: `Published ${createFileHeader(path).name}` },
            ...createFileAttachments([path], workspace),
          ]
        : undefined;
    default: {
      const code = asNonEmptyString(input.widget_code);
      return code
        ? [{ type: "document", name: asNonEmptyString(input.title) ?? "Widget", language: "html", text: code }]
        : undefined;
    }
  }
}

function createToolPart(name: string, input: JsonObject, result: JsonObject): Part {
  const output = getToolOutput(result);
  const [field = "", language] = CODE_RUNNERS.get(name) ?? [];
  const code = asNonEmptyString(input[field]);
  if (code) return { type: "tool", name, language, input: code, output };
  const json = Object.keys(input).length > 0 ? JSON.stringify(input) : undefined;
  return { type: "tool", name, language: "json", input: json, output };
}

export function addToolCall(call: JsonObject, result: JsonObject = {}, workspace: Workspace, list: PartList): void {
  const [name, input] = [asNonEmptyString(call.name) ?? "tool", asObject(call.input)];
  if (result.is_error === true) {
    // A failed call wrote nothing, so its content is omitted.
    list.add(
      createToolPart(name, CODE_RUNNERS.has(name) ? input : {}, { content: getToolOutput(result) ?? "It failed." }),
    );
    return;
  }
  const items = asObjects(result.content);
  const written = parseWriteCall(name, input, workspace, list);
  if (written) for (const part of written) list.add(part);
  else if (name === "web_search") list.addQueries([asNonEmptyString(input.query) ?? []].flat());
  else if (name !== "web_fetch") {
    list.add(createToolPart(name, input, result));
    const createdPaths = items
      .filter(({ type }) => type === "local_resource")
      .map((item) => item.file_path ?? item.name);
    for (const part of createFileAttachments(createdPaths, workspace)) list.add(part);
  }
  list.addPages([...items, ...(name === "web_fetch" ? [input] : [])].flatMap(toWebPages));
}
