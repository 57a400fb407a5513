package dev.ebb.spring.starter;

import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.util.ClassUtils;

/**
 * Tells an application that runs from its project, as under an IDE, Maven or Gradle, from a
 * packaged one. A folder of classes is not enough, since Jib and buildpacks unpack the jar.
 */
final class Development {
  private static final List<String> BUILD_FILES =
      List.of("pom.xml", "build.gradle", "build.gradle.kts");

  /** Gradle's {@code build/classes/java/main} lies deepest in its project. */
  private static final int MAX_DEPTH = 4;

  private Development() {}

  static boolean isUnderWay(ListableBeanFactory beans) {
    return Stream.of(beans.getBeanNamesForAnnotation(SpringBootConfiguration.class))
        .map(name -> beans.getType(name, false))
        .filter(Objects::nonNull)
        .map(type -> ClassUtils.getUserClass(type).getProtectionDomain().getCodeSource())
        .filter(Objects::nonNull)
        .map(CodeSource::getLocation)
        .anyMatch(Development::isInProject);
  }

  static boolean isInProject(URL classes) {
    try {
      return classes.getProtocol().equals("file") && isInProject(Path.of(classes.toURI()));
    } catch (URISyntaxException notAFile) {
      return false;
    }
  }

  private static boolean isInProject(Path classes) {
    return Files.isDirectory(classes)
        && !classes.endsWith("BOOT-INF/classes")
        && !classes.endsWith("WEB-INF/classes")
        && Stream.iterate(classes.getParent(), Objects::nonNull, Path::getParent)
            .limit(MAX_DEPTH)
            .flatMap(folder -> BUILD_FILES.stream().map(folder::resolve))
            .anyMatch(Files::isRegularFile);
  }
}
