package dev.postern.controller.admission;

import com.google.common.base.Splitter;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Service;
import dev.postern.support.config.Section;
import dev.postern.support.job.ImageName;
import dev.postern.support.job.JobFailure;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A profile's "serviceImages": the images that services may use.
 *
 * @param allow patterns, as the operator wrote them
 * @param mirror stands for docker.io
 */
public record ServiceImages(List<String> allow, Optional<String> mirror) {
  private static final String KEY = "serviceImages";

  static ServiceImages from(Section profile) {
    if (profile.isList(KEY)) {
      return new ServiceImages(profile.parsedList(KEY, ServiceImages::pattern), Optional.empty());
    }
    Section section = profile.section(KEY).only("allow", "mirror");
    return new ServiceImages(
        section.parsedList("allow", ServiceImages::pattern),
        section.parsed("mirror", ServiceImages::mirror).filter(text -> !text.isEmpty()));
  }

  private static String pattern(String text) {
    if (ImageName.parse(text.replace('*', 'x')).isEmpty()) {
      throw new InvalidInputException(
          "must be an image's name, in which a star stands for any text, such as postgres:*");
    }
    return text;
  }

  private static String mirror(String text) {
    String prefix = text.replaceFirst("/$", "");
    if (!prefix.isEmpty()
        && ImageName.parse(prefix + "/library/x")
            .filter(name -> name.repository().startsWith(prefix))
            .isEmpty()) {
      throw new InvalidInputException(
          "must be a registry's host, which a path may follow, such as registry.corp.example/hub");
    }
    return prefix;
  }

  /** Throws unless every service's image is allowed. */
  public void admit(List<Service> services) throws JobFailure {
    for (Service service : services) {
      Optional<ImageName> image = ImageName.parse(service.getImage());
      if (image.isEmpty() || allow.stream().noneMatch(each -> matches(each, image.get()))) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_IMAGE_NOT_ALLOWED,
            "The service %s has the image %s, and the profile's serviceImages allows %s. If the review does not need the services of a Compose file, set compose: false in postern.yaml."
                .formatted(
                    service.getName(),
                    service.getImage(),
                    allow.isEmpty() ? "no image" : "only " + String.join(", ", allow)));
      }
    }
  }

  /**
   * The repository and the version match apart, so that no star can reach from a host into a path.
   * A pattern with no version allows any.
   */
  private static boolean matches(String pattern, ImageName image) {
    int last = pattern.replaceFirst("@.*", "").lastIndexOf('/') + 1;
    String repository =
        pattern.substring(0, last) + pattern.substring(last).replaceFirst("[:@].*", "");
    String version = pattern.substring(repository.length());
    List<String> wanted = Splitter.on('/').limit(2).splitToList(ImageName.withRegistry(repository));
    List<String> actual = Splitter.on('/').limit(2).splitToList(image.repository());
    // A digest outweighs a tag, so a pattern that limits the tag must not let one through.
    return matches(wanted.getFirst(), ".*", actual.getFirst())
        && matches(wanted.getLast(), ".*", actual.getLast())
        && (version.isEmpty()
            || version.equals(":*")
            || matches(version, "[^@]*", image.version()));
  }

  private static boolean matches(String pattern, String star, String text) {
    return text.matches(
        Splitter.on('*')
            .splitToStream(pattern)
            .map(Pattern::quote)
            .collect(Collectors.joining(star)));
  }

  /** The name by which a node pulls an image. */
  public String pullName(String image) {
    String whole = ImageName.parse(image).orElseThrow().toString();
    return mirror
        .filter(_ -> whole.startsWith(ImageName.HUB))
        .map(prefix -> prefix + "/" + whole.substring(ImageName.HUB.length()))
        .orElse(whole);
  }
}
