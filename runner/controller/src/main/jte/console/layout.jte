@import dev.postern.controller.console.PageContext
@param PageContext frame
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
    @if(!frame.person().isEmpty())
      <a href="/" aria-current="${frame.path().equals("/") ? "page" : null}">Waiting</a>
      <a href="/jobs" aria-current="${frame.path().equals("/jobs") ? "page" : null}">Jobs</a>
      <a href="/ledger" aria-current="${frame.path().equals("/ledger") ? "page" : null}">Ledger</a>
      <form method="post" action="/sign-out">
        <input type="hidden" name="key" value="${frame.formKey()}">
        <span class="quiet">${frame.person()}</span> <button>Sign out</button>
      </form>
    @endif
  </nav>
</header>
<main>
  <h1>${title}</h1>
  @for(String notice : frame.notices())
    <p class="card notice" role="alert">${notice}</p>
  @endfor
  ${content}
</main>
</body>
</html>
