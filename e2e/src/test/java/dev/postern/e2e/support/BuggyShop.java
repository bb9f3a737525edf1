package dev.postern.e2e.support;

import java.nio.file.Path;

/** A small application with a bug: two teas at 6 come to 8. */
public final class BuggyShop {
  public static final String SETTINGS = "validate: node test.js\n";

  public static final String PATCH =
      """
      diff --git a/total.js b/total.js
      --- a/total.js
      +++ b/total.js
      @@ -1 +1 @@
      -const total = (count, price) => count + price;
      +const total = (count, price) => count * price;
      """;

  private BuggyShop() {}

  /** It has the branches main, which is checked out, and cart. */
  public static Repo at(Path path, String settings) throws Exception {
    Repo repo =
        Repo.at(path)
            .write("package.json", "{}")
            .write("postern.yaml", settings)
            .write("total.js", "const total = (count, price) => count + price;\n")
            .write(
                "test.js",
                "require('assert').equal(eval(require('fs').readFileSync('total.js') + 'total(2, 6)'), 12, 'the total is wrong');\n")
            .write(
                "server.js",
                """
                require('http').createServer((_, response) => response.writeHead(200, {'Content-Type': 'text/html', 'Set-Cookie': 'visit=cookie-of-the-till'}).end(`
                  <html lang=en><title>Till</title><h1>Oolong</h1><p>${process.env.API_KEY ?? ''}</p>
                  <button onclick="sum.textContent = 'Total: ' + total(2, 6); console.log('added', document.cookie)">Add two</button><output id=sum></output>
                  <script>${require('fs').readFileSync('total.js')}</script>`)).listen(process.env.PORT, () => console.log('The till is open'));
                """)
            .commit();
    repo.git("branch", "cart");
    return repo;
  }
}
