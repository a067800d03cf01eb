package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Every exported member of the engine has a comment, and every exported type says whether it is
 * thread-safe and what it throws.
 *
 * <p>Doclint cannot ask for a comment without also asking for a tag on every parameter.
 */
class JavadocTest {
  private static final Path SOURCES = Path.of("src/main/java/dev/varve");
  private static final Map<String, String> TYPES = new TreeMap<>();
  private static final Map<String, String> MEMBERS = new TreeMap<>();

  @BeforeAll
  static void readComments() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> all = Files.walk(SOURCES)) {
      List<Path> exported =
          all.filter(it -> it.toString().endsWith(".java"))
              .filter(it -> !it.toString().contains("/internal/"))
              .toList();
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(exported));
      for (CompilationUnitTree unit : task.parse()) {
        collect(
            Trees.instance(task),
            new TreePath(unit),
            unit.getPackageName().toString(),
            unit.getTypeDecls());
      }
    }
  }

  @Test
  void everyExportedMemberHasAComment() {
    assertThat(MEMBERS)
        .containsKeys(
            "dev.varve.Batch.<init>()",
            "dev.varve.observe.Stats.levels()",
            "dev.varve.options.Layout.Kind.TIERED");
    assertThat(MEMBERS.keySet()).filteredOn(name -> MEMBERS.get(name).isBlank()).isEmpty();
  }

  @Test
  void everyExportedTypeSpeaksOfThreadsAndOfWhatItsMembersThrow() {
    assertThat(TYPES).containsKeys("dev.varve.Store", "dev.varve.options.Layout.Level");
    for (String topic : List.of("thread-safe", "throw")) {
      assertThat(TYPES.keySet())
          .filteredOn(name -> !TYPES.get(name).matches("(?is).*" + topic + ".*"))
          .as("silent on '%s'", topic)
          .isEmpty();
    }
  }

  private static void collect(
      Trees trees, TreePath parent, String owner, List<? extends Tree> members) {
    for (Tree member : members) {
      TreePath path = new TreePath(parent, member);
      String comment = Objects.requireNonNullElse(trees.getDocComment(path), "");
      switch (member) {
        case ClassTree type when isExported(parent, type.getModifiers()) -> {
          String name = owner + "." + type.getSimpleName();
          TYPES.put(name, comment);
          collect(trees, path, name, type.getMembers());
        }
        case MethodTree method
            when isExported(parent, method.getModifiers()) && !inherits(owner, method) ->
            MEMBERS.put(
                owner + "." + method.getName() + "(" + method.getParameters() + ")", comment);
        case VariableTree field when isExported(parent, field.getModifiers()) ->
            MEMBERS.put(owner + "." + field.getName(), comment);
        default -> {}
      }
    }
  }

  private static boolean isExported(TreePath parent, ModifiersTree modifiers) {
    Set<Modifier> flags = modifiers.getFlags();
    return parent.getLeaf().getKind() == Tree.Kind.INTERFACE
        ? !flags.contains(Modifier.PRIVATE)
        : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
  }

  /** A map's methods have the comments of its interface. */
  private static boolean inherits(String owner, MethodTree method) {
    return owner.endsWith(".StoreMap") && method.getModifiers().toString().contains("@Override");
  }
}
