@import dev.postern.controller.console.PageContext
@param PageContext page
@param String title
@param gg.jte.Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Postern console</title>
  <link rel="stylesheet" href="/postern.css">
</head>
<body class="console">
<header>
  <nav>
    <strong>Postern console</strong>
    @if(!page.person().isEmpty())
      <a href="/" aria-current="${page.path().equals("/") ? "page" : null}">Waiting</a>
      <a href="/jobs" aria-current="${page.path().equals("/jobs") ? "page" : null}">Jobs</a>
      <a href="/ledger" aria-current="${page.path().equals("/ledger") ? "page" : null}">Ledger</a>
      <form method="post" action="/sign-out">
        <input type="hidden" name="key" value="${page.formKey()}">
        <span class="quiet">${page.person()}</span> <button>Sign out</button>
      </form>
    @endif
  </nav>
</header>
<main>
  <h1>${title}</h1>
  @for(String notice : page.notices())
    <p class="card notice" role="alert">${notice}</p>
  @endfor
  ${content}
</main>
</body>
</html>
