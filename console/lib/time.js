// Waiting, and work that repeats.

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
