@param dev.postern.controller.console.PageContext frame
@param String message
@template.console.layout(frame = frame, title = "Refused", content = @`
  <p class="card notice" role="alert">Nothing was changed: ${message}.</p>
  <p><a href="/">Back to the start</a></p>
`)
