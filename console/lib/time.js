// Waiting, work that repeats, and where days begin.

/** Waits. @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Does some work now and after every pause, while the page can be seen, until `signal` is aborted.
 * @param {number} milliseconds @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work @param {(error: unknown) => void} onError
 */
export async function every(milliseconds, signal, work, onError) {
  while (!signal.aborted) {
    if (!document.hidden) await work().catch(onError);
    await pause(milliseconds);
  }
}

/** The local midnight that begins a day, or a later one. @param {string | null} day */
export function midnight(day, daysLater = 0) {
  if (!day) return null;
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toJSON();
}
