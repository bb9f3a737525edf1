@import dev.postern.controller.console.Page
@import dev.postern.controller.console.PageContext
@param PageContext page
@param String title
@param String status = ""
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
    @for(Page each : page.pages())
      <a href="${each.path()}" aria-current="${page.current(each)}">${each.title()}</a>
    @endfor
    @if(!page.person().isEmpty())
      <form method="post" action="/sign-out">
        <input type="hidden" name="key" value="${page.formKey()}">
        <span class="quiet">${page.person()}</span> <button>Sign out</button>
      </form>
    @endif
  </nav>
</header>
<main>
  <h1>@if(!status.isEmpty())<span class="badge ${status}">${status}</span> @endif${title}</h1>
  @for(String notice : page.notices())
    <p class="card notice" role="alert">${notice}</p>
  @endfor
  ${content}
</main>
</body>
</html>
