package dev.varve.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Test;

class InitializersTest {
  @Test
  void everyClassThatAStoreCanReachAndThatHasAnInitializerIsListed() {
    List<String> found =
        new ClassFileImporter()
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("dev.varve")
                .stream()
                .filter(type -> type.getStaticInitializer().isPresent())
                .map(JavaClass::getName)
                .map(name -> name.substring("dev.varve.".length()))
                .filter(name -> !name.matches("internal.(tools.*|table.FrameScan)|typed.*"))
                .toList();

    assertThat((Initializers.CLASSES + Initializers.LINUX_CLASSES).strip().split("\\s+"))
        .containsExactlyInAnyOrderElementsOf(found);
  }
}
