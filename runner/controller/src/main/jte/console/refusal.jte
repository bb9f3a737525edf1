@param dev.postern.controller.console.PageContext page
@param String message
@template.console.layout(page = page, title = "Refused", content = @`
  <p class="card notice" role="alert">Nothing was changed: ${message}.</p>
  <p><a href="/">Back to the start</a></p>
`)
