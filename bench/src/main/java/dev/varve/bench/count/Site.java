package dev.varve.bench.count;

import dev.varve.bench.BenchException;
import dev.varve.bench.count.SearchCounter.Event;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.Predicate;

/**
 * Instructions of one method of the engine that are counted each time they run.
 *
 * @param owner a class under {@code dev.varve.internal}
 * @param method its name and, where that is not enough, the start of its descriptor
 * @param places how many instructions of the method must match
 */
record Site(
    String owner, String method, Predicate<Instruction> instruction, Event event, int places) {
  /**
   * Every counted instruction. A comparison of byte strings is recognised by its call to find the
   * shorter length, and a step of a binary search by its comparison of two heads.
   */
  static final List<Site> ALL =
      List.of(
          new Site("entry.Key", "compareTo(Ldev", call("min"), Event.KEY_COMPARISON),
          new Site("entry.Key", "compareTo(IIJI)", call("min"), Event.KEY_COMPARISON),
          new Site("entry.KeyIndex", "firstAbove(", call("sharedPrefix"), Event.KEY_COMPARISON),
          new Site("entry.KeyIndex", "firstAbove(", is(Opcode.LCMP), Event.HEAD_COMPARISON),
          new Site(
              "entry.KeyIndex",
              "firstNotBelow(",
              call("compareUnsigned"),
              Event.HEAD_COMPARISON,
              3),
          new Site("block.Block", "search(", is(Opcode.LCMP), Event.HEAD_COMPARISON),
          new Site("memtable.Node", "search(", call("compareUnsigned"), Event.HEAD_COMPARISON),
          new Site("block.BloomFilter", "mayContain(", call("line"), Event.TABLE_PROBE),
          new Site("memtable.MemtableFilter", "mayContain(", call("word"), Event.MEMTABLE_PROBE));

  private static final ClassDesc COUNTER = ClassDesc.of(SearchCounter.class.getName());
  private static final MethodTypeDesc NOTE =
      MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int);

  Site(String owner, String method, Predicate<Instruction> instruction, Event event) {
    this(owner, method, instruction, event, 1);
  }

  String className() {
    return "dev.varve.internal." + owner;
  }

  /**
   * Returns the class with a call of {@link SearchCounter#note} before each instruction.
   *
   * @throws BenchException if the engine has changed so that the site is gone or ambiguous
   */
  byte[] instrument(byte[] classBytes) {
    ClassModel model = ClassFile.of().parse(classBytes);
    long matches =
        model.methods().stream()
            .filter(this::isMethod)
            .flatMap(it -> it.code().stream())
            .flatMap(code -> code.elementStream())
            .filter(this::isInstruction)
            .count();
    if (matches != places) {
      throw new BenchException(
          "cannot count: %s.%s...) has %d instructions that look like its %s, not %d"
              .formatted(owner, method, matches, event, places));
    }
    CodeTransform counting = this::copyCounting;
    return ClassFile.of()
        .transformClass(model, ClassTransform.transformingMethodBodies(this::isMethod, counting));
  }

  @SuppressWarnings("EnumOrdinal")
  private void copyCounting(CodeBuilder code, CodeElement element) {
    if (isInstruction(element)) {
      code.loadConstant(event.ordinal()).invokestatic(COUNTER, "note", NOTE);
    }
    code.with(element);
  }

  private boolean isMethod(MethodModel model) {
    return (model.methodName().stringValue() + model.methodType().stringValue()).startsWith(method);
  }

  private boolean isInstruction(CodeElement element) {
    return element instanceof Instruction candidate && instruction.test(candidate);
  }

  private static Predicate<Instruction> call(String name) {
    return it -> it instanceof InvokeInstruction invoke && invoke.name().equalsString(name);
  }

  private static Predicate<Instruction> is(Opcode opcode) {
    return it -> it.opcode() == opcode;
  }
}
