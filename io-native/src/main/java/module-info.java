import org.jspecify.annotations.NullMarked;

/** Files and memory from the operating system. Internal to Varve: not a supported API. */
@NullMarked
@SuppressWarnings("module") // The engine is compiled after this module.
module dev.varve.io {
  requires static org.jspecify;

  exports dev.varve.io to
      dev.varve;
}
