package dev.balboa.internal.storage;

/**
 * What the native pool holds at one moment.
 *
 * @param leasedBytes the blocks on loan, including those whose storage awaits collection
 * @param idleBytes the blocks that are kept for reuse
 */
public record PoolUse(long leasedBytes, long idleBytes) {
  /** Returns the pool's present figures. */
  public static PoolUse now() {
    Collector.sweepIfCollected();
    return NativePool.use();
  }
}
