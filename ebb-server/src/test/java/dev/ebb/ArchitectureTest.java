package dev.ebb;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.InstantSource;

@AnalyzeClasses(packages = "dev.ebb", importOptions = ImportOption.DoNotIncludeTests.class)
final class ArchitectureTest {
  @ArchTest
  static final ArchRule PACKAGES_HAVE_NO_CYCLES =
      slices().matching("dev.ebb.(**)").should().beFreeOfCycles();

  @ArchTest
  static final ArchRule DEPENDENCIES_POINT_DOWN =
      layeredArchitecture()
          .consideringOnlyDependenciesInLayers()
          .layer("launch")
          .definedBy("dev.ebb.launch..", "dev.ebb")
          .layer("lifecycle")
          .definedBy("dev.ebb.lifecycle..")
          .layer("net")
          .definedBy("dev.ebb.net..")
          .layer("eventloop")
          .definedBy("dev.ebb.eventloop..", "dev.ebb.web..")
          .layer("commands")
          .definedBy("dev.ebb.commands..")
          .layer("dispatch")
          .definedBy("dev.ebb.dispatch..")
          .layer("script")
          .definedBy("dev.ebb.script..")
          .layer("lua")
          .definedBy("dev.ebb.lua..")
          .layer("files")
          .definedBy("dev.ebb.persistence..", "dev.ebb.replication..")
          .layer("keys")
          .definedBy("dev.ebb.rules..", "dev.ebb.insight..")
          .layer("clients")
          .definedBy(
              "dev.ebb.acl..",
              "dev.ebb.client..",
              "dev.ebb.pubsub..",
              "dev.ebb.effect..",
              "dev.ebb.tracking..")
          .layer("formats")
          .definedBy("dev.ebb.resp..", "dev.ebb.config..", "dev.ebb.text..", "dev.ebb.rdb..")
          .layer("store")
          .definedBy("dev.ebb.store..")
          .whereLayer("launch")
          .mayNotBeAccessedByAnyLayer()
          .whereLayer("lifecycle")
          .mayOnlyBeAccessedByLayers("launch")
          .whereLayer("net")
          .mayOnlyBeAccessedByLayers("lifecycle")
          .whereLayer("eventloop")
          .mayOnlyBeAccessedByLayers("lifecycle", "net")
          .whereLayer("commands")
          .mayOnlyBeAccessedByLayers("lifecycle")
          .whereLayer("dispatch")
          .mayOnlyBeAccessedByLayers("lifecycle", "eventloop", "commands")
          .whereLayer("script")
          .mayOnlyBeAccessedByLayers("lifecycle", "eventloop", "commands", "dispatch")
          .whereLayer("lua")
          .mayOnlyBeAccessedByLayers("script")
          .whereLayer("files")
          .mayOnlyAccessLayers("clients", "formats", "store")
          .whereLayer("keys")
          .mayOnlyAccessLayers("clients", "formats", "store")
          .whereLayer("formats")
          .mayOnlyAccessLayers("store")
          .whereLayer("store")
          .mayNotAccessAnyLayer();

  @ArchTest
  static final ArchRule ONLY_NET_KNOWS_NETTY =
      noClasses()
          .that()
          .resideOutsideOfPackage("dev.ebb.net..")
          .should()
          .dependOnClassesThat()
          .resideInAPackage("io.netty..");

  @ArchTest
  static final ArchRule NO_STATIC_IS_REASSIGNED = fields().that().areStatic().should().beFinal();

  @ArchTest
  static final ArchRule ONLY_MAIN_EXITS =
      noClasses()
          .that()
          .resideOutsideOfPackage("dev.ebb.launch..")
          .should()
          .callMethod(System.class, "exit", int.class);

  @ArchTest
  static final ArchRule TIME_IS_INJECTED =
      noClasses()
          .that()
          .resideOutsideOfPackages("dev.ebb.lifecycle..", "dev.ebb")
          .should()
          .callMethod(System.class, "currentTimeMillis")
          .orShould()
          .callMethod(System.class, "nanoTime")
          .orShould()
          .callMethod(InstantSource.class, "system");
}
