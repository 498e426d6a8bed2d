/** Allows `calls` in each window, per key. Gives the seconds to wait, or 0 if this call may go ahead. */
export function createRateLimit(calls: number, windowMs: number): (key: string) => number {
  const recent = new Map<string, number[]>();
  return (key) => {
    const now = Date.now();
    const times = (recent.get(key) ?? []).filter((time) => time > now - windowMs);
    recent.set(key, times);
    const [oldest = now] = times;
    if (times.length >= calls) return Math.ceil((oldest + windowMs - now) / 1000);
    times.push(now);
    return 0;
  };
}
