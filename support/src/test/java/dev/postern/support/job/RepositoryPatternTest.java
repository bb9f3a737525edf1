package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.document.InvalidInputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepositoryPatternTest {
  @ParameterizedTest
  @CsvSource({
    "https://git.example/shop/*, https://git.example/shop/web, true",
    "https://git.example/shop/*, HTTPS://Git.Example:443/shop/team/web.git/, true",
    "https://git.example/shop/*, https://git.example/shopping/web, false",
    "https://git.example/shop/*, https://git.example/shop, false",
    "https://git.example/shop/*, http://git.example/shop/web, false",
    "https://git.example/shop/*, https://git.example.other.example/shop/web, false",
    "https://git.example/shop/*, https://git.example:444/shop/web, false",
    "https://git.example/shop/web.git, https://git.example/shop/web, true",
    "https://git.example/shop/web, https://git.example/shop/web2, false",
    "https://git.example/*/web, https://git.example/a/b/web, false",
    "https://git.example/shop/web-*, https://git.example/shop/web-ui, true",
    "ssh://git.example/shop/*, git@git.example:shop/web.git, true",
    "file:///srv/*, file:///srv/my app, true",
    "*, git://git.example/any, true"
  })
  void matchesTheNormalForm(String pattern, String url, boolean expected) {
    assertThat(RepositoryPattern.parse(pattern).matches(RepositoryUrl.parse(url)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://git.example/shop/../secret",
        "https://git.example/shop/%2E%2e/secret",
        "https://git.example/shop/..;/secret",
        "https://git.example/shop/a%2f..%2fb",
        "https://git.example/shop/web?x=/secret",
        "https://git.example@other.example/shop/web",
        "https://other.example#@git.example/shop/web",
        "https://me:hunter2@git.example/shop/web",
        "ssh://-oProxyCommand=x/web",
        "ext::sh -c id",
        "--upload-pack=id",
        "file://relative/path",
        "https://git.example/shop/web\nother"
      })
  void refusesWhatGitCouldReadDifferently(String url) {
    assertThatThrownBy(() -> RepositoryUrl.parse(url))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageNotContaining("hunter2");
  }
}
