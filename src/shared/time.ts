const padTwoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

function getLocalParts(time: number): { day: string; minute: string; second: string; offset: string } {
  const date = new Date(time);
  const offsetMinutes = -Math.round(date.getTimezoneOffset());
  return {
    day: `${date.getFullYear()}-${padTwoDigits(date.getMonth() + 1)}-${padTwoDigits(date.getDate())}`,
    minute: `${padTwoDigits(date.getHours())}:${padTwoDigits(date.getMinutes())}`,
    second: padTwoDigits(date.getSeconds()),
    offset: `${offsetMinutes < 0 ? "-" : "+"}${padTwoDigits(Math.floor(Math.abs(offsetMinutes) / 60))}:${padTwoDigits(Math.abs(offsetMinutes) % 60)}`,
  };
}

/** Formats `time`, in epoch milliseconds, like `2026-02-28`. */
export const formatLocalDate = (time: number): string => getLocalParts(time).day;

/** Formats `time` like `2026-02-28 09:30`. */
export function formatLocalMinute(time: number): string {
  const { day, minute } = getLocalParts(time);
  return `${day} ${minute}`;
}

/** Formats `time` like `2026-02-28 09:30 -08:00`. */
export function formatLocalTime(time: number): string {
  const { day, minute, offset } = getLocalParts(time);
  return `${day} ${minute} ${offset}`;
}

/** Formats `time` like `2026-02-28T09:30:00-08:00`. */
export function formatLocalIso(time: number): string {
  const { day, minute, second, offset } = getLocalParts(time);
  return `${day}T${minute}:${second}${offset}`;
}
