import { type ButtonHTMLAttributes, type ReactNode, useId } from "react";
import { PACK_SIZES, type PackSize, type SiteChoice } from "../protocol.ts";
import { useStrings } from "./strings.ts";

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

export function Button({ primary, ...props }: ButtonProps & { primary?: boolean }): ReactNode {
  return <button type="button" className={primary ? "dsweb-button dsweb-primary" : "dsweb-button"} {...props} />;
}

const ICON_PATHS = {
  globe: "M1.3 8a6.7 6.7 0 1 0 13.4 0A6.7 6.7 0 1 0 1.3 8h13.4M8 1.3c-4 3.4-4 10 0 13.4 4-3.4 4-10 0-13.4",
  close: "M3.5 3.5l9 9m0-9l-9 9",
  search: "M2 7a5 5 0 1 0 10 0A5 5 0 1 0 2 7m8.6 3.6L14 14",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5M13.5 2v3.5H10",
};
type IconName = keyof typeof ICON_PATHS;

export const Icon = ({ name, size = 16 }: { name: IconName; size?: number }): ReactNode => (
  <svg className="dsweb-icon" width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
    <path d={ICON_PATHS[name]} />
  </svg>
);

export const IconButton = ({ icon, label, ...props }: ButtonProps & { icon: IconName; label: string }): ReactNode => (
  <button type="button" className="dsweb-round" aria-label={label} title={label} {...props}>
    <Icon name={icon} />
  </button>
);

interface PickerProps<T> {
  value: T;
  onChange(value: T): void;
}

export function SizePicker({ value, onChange }: PickerProps<PackSize>): ReactNode {
  const strings = useStrings();
  const name = useId();
  return (
    <div className="dsweb-sizes" role="radiogroup" aria-label={strings.size}>
      {PACK_SIZES.map((size) => (
        <label key={size} title={strings.sizes[size].about}>
          <input type="radio" name={name} checked={size === value} onChange={() => onChange(size)} />
          {strings.sizes[size].name}
        </label>
      ))}
    </div>
  );
}

/** Lists the signed-in sites first, and those that need a login in a separate group. */
export function SitePicker({ choices, value, onChange }: PickerProps<string> & { choices: SiteChoice[] }): ReactNode {
  const strings = useStrings();
  const renderOptions = (sites: SiteChoice[]): ReactNode =>
    sites.map(({ name, title }) => (
      <option key={name} value={name}>
        {title}
      </option>
    ));
  const others = choices.filter(({ needsLogin }) => needsLogin);
  return (
    <select aria-label={strings.site} value={value} onChange={(event) => onChange(event.target.value)}>
      {renderOptions(choices.filter(({ needsLogin }) => !needsLogin))}
      {others.length > 0 && <optgroup label={strings.otherSites}>{renderOptions(others)}</optgroup>}
    </select>
  );
}
