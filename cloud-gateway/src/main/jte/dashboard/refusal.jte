@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param boolean missing
@param String message
@template.dashboard.layout(pageContext = pageContext, title = missing ? "Not found" : "Refused", content = @`
  <h1>${missing ? "Not found" : "Refused"}</h1>
  <p class="card notice" role="alert">${missing ? "Nothing is here" : "Nothing was changed"}: ${message}.</p>
  <p><a href="/jobs">All jobs</a></p>
`)
