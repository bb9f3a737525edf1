@param dev.postern.controller.console.PageContext page
@param String title
@param String message
@template.console.layout(page = page, title = title, content = @`
  <p class="card notice" role="alert">The reason: ${message}.</p>
  <p><a href="/">Back to the start</a></p>
`)
