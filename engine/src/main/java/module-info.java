import org.jspecify.annotations.NullMarked;

/** An embeddable LSM key-value store. Start at {@link dev.varve.Store}. */
@NullMarked
@SuppressWarnings("requires-automatic") // lz4-java names its module in its manifest.
module dev.varve {
  requires com.github.luben.zstd_jni;
  requires dev.varve.io;
  requires org.lz4.java;
  requires static com.google.errorprone.annotations;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports dev.varve;
  exports dev.varve.backup;
  exports dev.varve.error;
  exports dev.varve.keys;
  exports dev.varve.observe;
  exports dev.varve.options;
  exports dev.varve.spi;
  exports dev.varve.typed;
}
