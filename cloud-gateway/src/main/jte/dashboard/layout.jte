@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param String title
@param gg.jte.Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Postern</title>
  <link rel="stylesheet" href="/postern.css">
  <script src="/dashboard.js" defer></script>
</head>
<body>
<header>
  <a class="skip" href="#main">Skip to the content</a>
  <nav>
    <strong>Postern</strong>
    @if(pageContext.caller().isPresent())
      <a href="/jobs" aria-current="${pageContext.current("/jobs")}">Jobs</a>
      <a href="/repositories" aria-current="${pageContext.current("/repositories")}">Repositories</a>
      <a href="/runners" aria-current="${pageContext.current("/runners")}">Runners</a>
      <form method="post" action="/sign-out">
        @template.dashboard.key(pageContext = pageContext)
        <span class="quiet">${pageContext.caller().get().name()} at ${pageContext.caller().get().tenant()}</span> <button>Sign out</button>
      </form>
    @endif
  </nav>
</header>
<main id="main">
  <p class="card notice" id="stale" role="alert" hidden>The gateway does not answer, so this page may be out of date.</p>
  <p class="unseen" id="announcement" role="log"></p>
  ${content}
</main>
</body>
</html>
