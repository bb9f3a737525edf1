package dev.postern.agent.browser.steps;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.document.Labels;
import dev.postern.proto.Finding;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of step, holding and not. */
class StepsTest extends InBrowser {
  private static final Map<String, String> PAGES =
      Map.of(
          "/",
              """
              <title>Tea shop</title><h1 style="color: red; font-size: 2rem" data-kind="top">Shop</h1><p hidden>Tucked away</p><ul><li>Tea<li>Green tea</ul>
              <button onclick="setTimeout(() => this.textContent = 'Done', 1200)">Go</button><button disabled>Stuck</button>
              <form action="/found"><input placeholder="Find" name="q" data-testid="query"></form>
              <label>Size <select><option value=s>Small<option value=l>Large</select></label><label><input type=checkbox> Gift</label>
              <script>if (localStorage.seen) document.body.append('Again'); localStorage.seen = 1; sessionStorage.tab = 'one'; document.cookie = 'cart=2%20teas'</script>\
              """,
          "/more",
              """
              <style>#tip { display: none; position: fixed; right: 0 } a:hover + #tip, .narrow { display: block } @media (width > 600px) { .narrow { display: none } }
              @media (prefers-color-scheme: dark) { body { background: #000; color: #fff } }</style>
              <a href="/" target=_blank>Away</a><p id=tip>A tip</p><p class=narrow>Menu</p><output></output>
              <script>const say = text => document.querySelector('output').textContent = text</script>
              <input type=file hidden onchange="this.files[0].text().then(text => say([this.files[0].name, this.files[0].type, text]))">
              <button onclick="document.querySelector('input').click()">Attach</button>
              <button onclick="say(confirm('Delete it?'))">Delete</button><button onclick="say(prompt('Name?'))" ondblclick="say('twice')">Rename</button>
              <p draggable=true>Card</p><p ondragover="return false" ondrop="say('dropped')">Column</p><iframe id=outer src="/frame"></iframe>\
              """,
          "/frame", "<iframe src='OTHER/'></iframe>",
          "/slow",
              "<button>Buy</button><script>self.__next_f = []; setTimeout(() => Object.assign(document.querySelector('button'),"
                  + "{ __reactProps$x: {}, onclick() { this.textContent = 'Bought' } }), 1000)</script>",
          "/api", "{\"items\": [{\"name\": \"tea\", \"id\": 9007199254740993}], \"open\": true}");

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    return switch (path) {
      case "/moved" -> new Reply(302, "", "Location", "/");
      case "/broken" -> new Reply(500, "");
      case "/absent" -> new Reply(404, "");
      case "/echo" ->
          new Reply(
              201,
              body,
              "X-Heard",
              exchange.getRequestMethod()
                  + " "
                  + exchange.getRequestHeaders().get("Content-Type")
                  + exchange.getRequestHeaders().get("X-Tea"));
      default -> new Reply(200, PAGES.getOrDefault(path, "Found"));
    };
  }

  @Test
  void trueRequirementsAreMetEachInAFreshContext() throws Exception {
    assertAllMet(
        review(
            "click: {role: button, name: go}, expect: {text: Done}, reload, expect: {text: Again}",
            "goto: /, expect: {text: Again, visible: false}, expect: {text: Tucked away, visible: false},"
                + "expect: {selector: li, text: tea, count: 2}, expect: {role: listitem, text: Tea, exact: true, count: 1}, expect: {selector: li, nth: 2, attribute: {name: id, present: false}}",
            "fill: {placeholder: Find, value: '${WORD}'}, expect: {testId: query, value: green tea, state: focused}, press: {key: Enter, testId: query},"
                + "expect: {url: '/found?q=green tea'}, back, expect: {title: Tea shop}, forward, expect: {urlContains: green tea}",
            "select: {label: Size, value: Large}, expect: {label: Size, value: l}, check: {label: Gift}, expect: {label: Gift, state: checked}, uncheck: {label: Gift},"
                + "expect: {label: Gift, state: unchecked}, expect: {text: Stuck, state: disabled}, expect: {role: heading, attribute: {name: data-kind, value: top}, style: {color: '#f00', fontSize: 2rem}},"
                + "expect: {cookie: {name: cart, value: 2 teas}, localStorage: seen, sessionStorage: {name: tab, contains: 'on'}, partial: true}",
            "goto: /slow, click: {text: Buy}, expect: {text: Bought}"));
  }

  @Test
  void pointersFilesDialogsAndFramesWork() throws Exception {
    inputs.put("data/a.csv", Files.writeString(root.resolve("input"), "1;2"));
    assertAllMet(
        review(
            "goto: /more, hover: {text: Away}, expect: {text: A tip}, drag: {from: {text: Card}, to: {text: Column}}, expect: {text: dropped},"
                + "upload: {text: Attach, file: data/a.csv}, expect: {text: 'a.csv,text/csv,1;2'}, upload: {selector: input, file: b.txt, content: tea}, expect: {text: 'b.txt,text/plain,tea'},"
                + "expect: {frame: '#outer >> iframe', role: heading, name: Shop}",
            "goto: /more, click: {text: Delete}, dialog: {message: delete it}, expect: {text: 'true'}, dialog: dismiss, click: {text: Delete}, expect: {text: 'false'},"
                + "click: {text: Rename}, dialog: {value: Ada}, expect: {text: Ada}, click: {text: Rename, times: 2}, expect: {text: twice}"));
  }

  @Test
  void tabsShareAUsersStorageAndUsersDoNot() throws Exception {
    assertAllMet(
        review(
            "goto: /more, click: {text: Away}, tab: popup, expect: {title: Tea shop}, tab: second, expect: {text: Again},"
                + "user: guest, expect: {text: Again, visible: false}, user: main, tab: main, expect: {url: /more}",
            "goto: /more, expect: {text: Menu, visible: false}, viewport: mobile, colorScheme: dark, tab: second, goto: /more, expect: {text: Menu},"
                + "expect: {selector: body, style: {background-color: black}}"));
  }

  @Test
  void requestsSendBodiesAndReadJson() throws Exception {
    List<Finding> findings =
        review(
            "request: {path: /moved, status: 302}, request: {path: /moved, contains: Shop}, request: {method: post, path: /broken, status: 500},"
                + "request: {path: /api, matches: {items: [{name: tea}]}, fields: {items.length: 1, open: true}, save: {NAME: 'items[0].name'}},"
                + "request: {path: /echo, json: {a: '${NAME}', b: '${QUOTED}'}, headers: {X-Tea: '${WORD}'}, status: 201, fields: {a: tea, b: 'a \"b\"'},"
                + "responseHeaders: {x-heard: 'POST [application/json][green tea]'}}, request: {path: /echo, form: {q: a b}, contains: q=a}");
    assertAllMet(findings);
    assertThat(findings.getFirst().getEvidenceList()).containsExactly("requirement-1-met.png");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          expect: {text: Coffee} | unmet | text "Coffee", but there is none. The page / shows: Shop Tea
          expect: {role: heading, name: Cart} | unmet | There is one that reads "Shop".
          expect: {text: Tucked away} | unmet | every match is hidden
          expect: {text: Shop, visible: false} | unmet | but found 1
          expect: {selector: li, count: 3} | unmet | Expected 3 with selector "li", but found 2
          expect: {url: /cart} | unmet | Expected the address /cart, but it is /.
          expect: {title: Tea} | unmet | Expected the title to be "Tea", but it is "Tea shop".
          expect: {label: Size, value: l} | unmet | to be "l", but it is "s".
          expect: {selector: h1, style: {color: blue}} | unmet | to have color: blue, but it is rgb(255, 0, 0).
          expect: {selector: h1, attribute: data-id} | unmet | the attribute data-id of the element with selector "h1", but there is none
          expect: {text: Stuck, state: enabled} | unmet | to be enabled, but it is not
          expect: {cookie: {name: cart, present: false}} | unmet | to be absent
          expect: {localStorage: {name: seen, value: '2'}} | unmet | but it is "1"
          click: {role: button} | unmet | but 2 match
          click: {text: Stuck} | unmet | stayed disabled
          select: {label: Size, value: Huge} | unmet | offers "Small", "Large".
          dialog | unmet | none opened
          tab: popup | unmet | it opened none
          request: /absent | unmet | but it answered 404
          request: {path: /, contains: "${KEY}"} | unmet | to contain "${KEY}"
          request: {path: /, fields: {a: 1}} | unmet | to be JSON
          request: {path: /api, matches: {items: [{id: 9007199254740992}]}} | unmet | items[0].id in the answer to GET /api to be 9007199254740992, but it is 9007199254740993.
          request: {path: /api, fields: {open: 'true'}} | unmet | to be "true", but it is true.
          click: {role: buton} | unverified | did you mean "button"?
          expect: {selector: "li[", count: 0} | unverified | li[
          expect: {selector: "li:nope", visible: false} | unverified | li:nope
          expect: {selector: h1, style: {colour: red}} | unverified | is not valid CSS
          press: Entre | unverified | Unknown key
          upload: {selector: input, file: absent.txt} | unverified | no file absent.txt
          expect: {text: "${ABSENT}"} | unverified | no variable ABSENT
          goto: "file:///etc/passwd" | unverified | only http and https
          request: "http://127.0.0.1:1/" | unverified | does not let steps leave
          """)
  void aStepThatDoesNotHoldSaysWhatWasThere(String step, String verdict, String detail)
      throws Exception {
    Finding finding = review("goto: /, " + step).getFirst();
    assertThat(finding.getDetail()).contains(detail);
    assertThat(Labels.of(finding.getVerdict())).isEqualTo(verdict);
    assertThat(finding.getStep()).isEqualTo(2);
    assertThat(finding.getEvidenceList()).containsExactly("requirement-1-" + verdict + ".png");
    assertThat(files.resolve("review.log")).content().doesNotContain("ran to its limit");
  }
}
