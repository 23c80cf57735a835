/** How many kubectl processes run at a time. */
const MOST_PROCESSES = 4;
const SMALLEST_SHARE = 200;

/** Splits a large batch between a few processes, since kubectl waits for each answer before it sends the next. */
export function shares<T>(items: readonly T[]): T[][] {
  const count = Math.max(1, Math.min(MOST_PROCESSES, Math.floor(items.length / SMALLEST_SHARE)));
  const size = Math.ceil(items.length / count);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size)).filter(
    (share) => share.length > 0,
  );
}

/** Like `flatMap`, with a few calls running at a time. */
export async function gather<T, R>(items: readonly T[], call: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  const results: (readonly R[])[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    for (let index = next++; index < items.length; index = next++) results[index] = await call(items[index]);
  };
  // Let each process end before a failure ends the run.
  const outcomes = await Promise.allSettled(Array.from({ length: MOST_PROCESSES }, work));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return results.flat();
}
