@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param String problem
@if(!problem.isEmpty())
  <p class="card notice" role="alert">Nothing was changed: ${problem}.</p>
@endif
@if(!pageContext.manages())
  <p class="card notice">Your token can look but not change. Sign in with one that was made with <code>--scopes manage</code>.</p>
@endif
