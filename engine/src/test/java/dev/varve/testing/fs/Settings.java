package dev.varve.testing.fs;

/** The limits and habits of a simulated machine, which its copies and crash images inherit. */
record Settings(
    long capacityBytes,
    int descriptorLimit,
    int directAlignment,
    double shortTransferChance,
    boolean canMap,
    boolean canLink,
    boolean hasRings) {
  static final Settings DEFAULTS =
      new Settings(Long.MAX_VALUE, Integer.MAX_VALUE, 512, 0, true, true, true);

  Settings withCapacityBytes(long bytes) {
    return new Settings(
        bytes, descriptorLimit, directAlignment, shortTransferChance, canMap, canLink, hasRings);
  }

  Settings withDescriptorLimit(int limit) {
    return new Settings(
        capacityBytes, limit, directAlignment, shortTransferChance, canMap, canLink, hasRings);
  }

  Settings withDirectAlignment(int alignment) {
    return new Settings(
        capacityBytes, descriptorLimit, alignment, shortTransferChance, canMap, canLink, hasRings);
  }

  Settings withShortTransferChance(double chance) {
    return new Settings(
        capacityBytes, descriptorLimit, directAlignment, chance, canMap, canLink, hasRings);
  }

  Settings withCanMap(boolean can) {
    return new Settings(
        capacityBytes,
        descriptorLimit,
        directAlignment,
        shortTransferChance,
        can,
        canLink,
        hasRings);
  }

  Settings withCanLink(boolean can) {
    return new Settings(
        capacityBytes,
        descriptorLimit,
        directAlignment,
        shortTransferChance,
        canMap,
        can,
        hasRings);
  }

  Settings withHasRings(boolean has) {
    return new Settings(
        capacityBytes, descriptorLimit, directAlignment, shortTransferChance, canMap, canLink, has);
  }
}
