package dev.postern.agent.browser.steps;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageUrlsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /login?next=/admin | /admin | false
          /login?next=%2Fadmin | admin | false
          /login?next=/admin?tab=1 | /admin?tab=1 | false
          /login?to=https://shop.example/admin | /admin | false
          /#/login?next=/admin | /admin | false
          /login#next=/admin | /admin | false
          / | /shop | false
          /login?next=/admin | next=/admin | true
          /login?next=/admin | /login?next=/admin | true
          /login?next=/admin | /login?next | true
          /app/admin/users?page=2 | /admin | true
          /#/admin?page=2 | /#/admin?page=2 | true
          /#/admin | /admin | true
          /docs?v=2#start | /docs#start | true
          /find?q=green+tea | green tea | true
          /caf%C3%A9 | /café | true
          """)
  void aPathIsLookedForInThePath(String address, String wanted, boolean found) {
    assertThat(PageUrls.searched("http://shop.example" + address, wanted).contains(wanted))
        .isEqualTo(found);
  }
}
