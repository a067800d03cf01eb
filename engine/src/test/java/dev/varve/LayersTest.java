package dev.varve;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A package imports only from rows below its own. */
class LayersTest {
  private static final List<Set<String>> ROWS =
      List.of(
          Set.of("backup", "typed"),
          Set.of("internal"), // That of typed.
          Set.of("varve"),
          Set.of("tools"),
          Set.of("store"),
          Set.of("background"),
          Set.of("compaction"),
          Set.of("read", "write"),
          Set.of("state"),
          Set.of("table", "memtable", "policy"),
          Set.of("version", "block"),
          Set.of("entry"),
          Set.of("io"),
          Set.of("memory", "stats"),
          Set.of("scheduler"),
          Set.of("observe"),
          Set.of("options"),
          Set.of("spi", "error", "keys"));

  private static final JavaClasses ENGINE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/dev/varve/io/"))
          .importPackages("dev.varve");

  @Test
  void packagesImportOnlyFromLowerRows() {
    List<String> upward = new ArrayList<>();
    for (JavaClass type : ENGINE) {
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        JavaClass target = dependency.getTargetClass().getBaseComponentType();
        if (ENGINE.contain(target.getName())
            && !target.getPackageName().equals(type.getPackageName())
            && row(target) <= row(type)) {
          upward.add(dependency.getDescription());
        }
      }
    }
    assertThat(ENGINE.contain(Store.class)).isTrue();
    assertThat(upward).isEmpty();
  }

  @Test
  void typedMapsUseThePublicApiAlone() {
    noClasses()
        .that()
        .resideInAPackage("dev.varve.typed..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.varve.internal..", "dev.varve.io..")
        .check(ENGINE);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(ENGINE);
  }

  @Test
  void nothingUsesTheInternalsOfTheJdk() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("sun..", "jdk.internal..")
        .check(ENGINE);
  }

  private static int row(JavaClass type) {
    String name = type.getPackageName().substring(type.getPackageName().lastIndexOf('.') + 1);
    return IntStream.range(0, ROWS.size())
        .filter(row -> ROWS.get(row).contains(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getPackageName() + " is in no layer"));
  }
}
