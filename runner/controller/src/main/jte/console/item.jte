@import dev.postern.controller.console.Choices
@import dev.postern.controller.console.Preview
@import dev.postern.proto.Decision
@import dev.postern.document.Labels
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@param dev.postern.controller.console.PageContext page
@param dev.postern.controller.console.HeldItem held
@param boolean kept
@param java.util.Optional<Preview> preview
!{var item = held.item();}
@template.console.layout(page = page, title = item.getName(), content = @`
  <dl class="facts card">
    <dt>Decision</dt>
    <dd>
      <span class="badge ${Labels.of(item.getDecision())}">${held.status()}</span>
      @if(item.getDecision() == Decision.DECISION_HELD)
        held until ${Pages.time(item.getExpiresAt())}
      @endif
      @if(item.getApprovalsCount() == 0 || item.getDecision() != Decision.DECISION_RELEASED)
        ${item.getApprover().isEmpty() ? "" : "by " + item.getApprover() + ":"} ${item.getReason()}
      @endif
      @template.console.statements(held = held)
    </dd>
    <dt>Rule</dt><dd>${item.getRule().isEmpty() ? "None" : item.getRule() + ":"} <code>${item.getCondition()}</code></dd>
    @if(item.getApproversCount() > 0)
      <dt>Approvers</dt><dd>${String.join(", ", item.getApproversList())}</dd>
    @endif
    <dt>Job</dt><dd><a href="/jobs/${item.getOf().getJob()}">${item.getOf().getJob()}</a> of ${item.getOf().getRepository()}@if(!item.getOf().getRef().isEmpty()) <code>${item.getOf().getRef()}</code>@endif, for ${item.getOf().getCaller()}</dd>
    <dt>Content</dt><dd>${Labels.of(item.getKind())}, ${ReportText.size(item.getSize())}@if(kept) · <a href="/items/${item.getId()}/content">Download</a>@endif</dd>
    <dt>Goes to</dt><dd>${item.getDestination().isEmpty() ? "The gateway" : "The git server, as one new commit on the branch"}</dd>
    <dt>Detected</dt><dd>${item.getDetectedCount() == 0 ? "Nothing" : ""}@template.console.detected(item = item)</dd>
    <dt>SHA-256</dt><dd><code>${item.getSha256()}</code></dd>
  </dl>
  <div class="card">
    @if(!kept)
      Its bytes are not kept.
    @elseif(item.getKind() == dev.postern.proto.ArtifactKind.ARTIFACT_KIND_VIDEO)
      <video src="/items/${item.getId()}/content" controls></video>
    @elseif(preview.isEmpty())
      @template.console.picture(item = item)
    @else
      @if(preview.get().cut())
        <p class="quiet">This preview is not all of it. Download the item to read the rest.</p>
      @endif
      <pre class="whole">${preview.get().text()}</pre>
    @endif
  </div>
  @if(held.mayReject())
    <form class="card decide" method="post" action="/decide">
      <input type="hidden" name="${Choices.nameOf(item)}" value="${item.getSha256()}">
      @template.console.decide(page = page, mayApprove = held.mayApprove())
    </form>
  @elseif(held.mayAsk())
    <form class="card" method="post" action="/request">
      <input type="hidden" name="${Choices.nameOf(item)}" value="${item.getSha256()}">
      @template.console.ask(page = page, approver = false)
    </form>
  @endif
`)
