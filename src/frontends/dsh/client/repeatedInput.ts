/** Suppression ends after this long without a repeated key press or click. */
const DEBOUNCE_MS = 1500;

/**
 * Suppresses repeated Enter presses and double clicks during `operation` and for `DEBOUNCE_MS` after it, or until other
 * input. An export replaces the panel with a composer, where such a repeat would send the pack.
 */
export function suppressRepeatedInput<T>(operation: Promise<T>, byKeyboard: boolean): Promise<T> {
  const guard = new AbortController();
  let isPending = true;
  let dropsEnter = byKeyboard;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restartTimer(): void {
    clearTimeout(timer);
    if (!isPending) timer = setTimeout(() => guard.abort(), DEBOUNCE_MS);
  }

  function onInput(event: KeyboardEvent | MouseEvent): void {
    const isEnter = "key" in event && event.key === "Enter";
    dropsEnter ||= isEnter && isPending;
    if (isEnter ? dropsEnter : event.detail > 1) {
      event.preventDefault();
      event.stopImmediatePropagation();
      restartTimer();
    } else if (!isPending) guard.abort();
  }

  for (const name of ["keydown", "mousedown", "click"] as const) {
    window.addEventListener(name, onInput, { capture: true, signal: guard.signal });
  }
  return operation.finally(() => {
    isPending = false;
    restartTimer();
  });
}
