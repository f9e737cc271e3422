/** A call with the name of one that is still under way joins it. */
export class SingleFlight {
  private readonly inFlight = new Map<string, Promise<unknown>>();

  run<T>(name: string, action: () => Promise<T>): Promise<T> {
    const call =
      (this.inFlight.get(name) as Promise<T> | undefined) ?? action().finally(() => this.inFlight.delete(name));
    this.inFlight.set(name, call);
    return call;
  }

  has(name: string): boolean {
    return this.inFlight.has(name);
  }

  /** Waits for the calls that are under way now. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.inFlight.values());
  }
}
