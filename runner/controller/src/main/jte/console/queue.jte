@import dev.postern.controller.console.Choices
@import dev.postern.controller.console.HeldItem
@import dev.postern.controller.console.QueueView
@import dev.postern.proto.ArtifactKind
@import dev.postern.proto.console.Item
@import dev.postern.document.Labels
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@import java.util.List
@param dev.postern.controller.console.PageContext page
@param QueueView view
@param List<HeldItem> decided
@param boolean rejected
@param QueueView.Refused refused
!{List<HeldItem> shown = view.shown();}
!{String job = view.filter().job();}
@template.console.layout(page = page, title = !job.isEmpty() ? "Held items of job " + job : view.filter().unrequested() ? "All held items" : "Waiting for approval", content = @`
  @if(!decided.isEmpty())
    <div class="card done" role="status">
      You ${rejected ? "rejected" : "approved"} ${decided.size()} ${decided.size() == 1 ? "item" : "items"}:
      <ul>
        @for(HeldItem held : decided)
          <li><a href="/items/${held.item().getId()}">${held.item().getName()}</a> <span class="badge ${Labels.of(held.item().getDecision())}">${held.status()}</span><span class="quiet">of job ${held.item().getOf().getJob()}, ${held.item().getOf().getRepository()}</span></li>
        @endfor
      </ul>
    </div>
  @endif
  @if(!refused.problems().isEmpty())
    <div class="card notice" role="alert">
      Nothing was decided.${refused.ticked().isEmpty() ? "" : " Your other choices are still ticked."}
      <ul>
        @for(String problem : refused.problems())
          <li>${problem}</li>
        @endfor
      </ul>
    </div>
  @endif
  @if(shown.isEmpty())
    <p class="card">${view.total() > 0 ? "Nothing more is on this page." : view.filter().unrequested() ? "Nothing is held." : "Nothing waits. An item appears here when someone asks for it, or when a rule without onRequest holds it."}</p>
  @else
    <p class="quiet">${view.total()} held, oldest first${shown.size() < view.total() ? ", of which " + shown.size() + (shown.size() == 1 ? " is" : " are") + " on this page" : ""}. Pictures and short texts are shown whole. An approved item leaves whole, whether or not it is shown.</p>
  @endif
  @for(var group : view.byJob().entrySet())
    !{List<Item> ofJob = QueueView.approvable(group.getValue());}
    <section class="card">
      <h3>${group.getKey().getRepository()}</h3> <code>${group.getKey().getRef()}</code>
      <p class="quiet">For ${group.getKey().getCaller()} · <a href="/jobs/${group.getKey().getJob()}">Full report of job ${group.getKey().getJob()}</a></p>
      @if(ofJob.size() > 1)
        <p><label><input type="checkbox" class="whole-job" form="decide" name="${Choices.nameOf("job", ofJob)}" value="${Choices.valueOf(ofJob)}"> All ${ofJob.size()} items below that you may approve</label></p>
      @endif
      @for(HeldItem held : group.getValue())
        !{Item item = held.item();}
        <article class="held-item${held.mayApprove() ? " approvable" : ""}">
          <%-- Outside its form, a tick outlives Back even when the rows before it have gone. --%>
          <input type="checkbox" form="decide" name="${Choices.nameOf(item)}" value="${item.getSha256()}" aria-label="Choose ${item.getName()}" disabled="${!held.mayReject()}" checked="${refused.ticked().contains(item.getId())}">
          <div>
            <a href="/items/${item.getId()}">${item.getName()}</a>
            @if(!item.getDestination().isEmpty())<span class="badge held">to push to the branch</span>@endif
            @if(item.getAwaitsRequest() || item.getQuorum() > 1)<span class="badge held">${held.status()}</span>@endif
            @template.console.detected(item = item)
            <span class="quiet">${Labels.of(item.getKind())}, ${ReportText.size(item.getSize())} · held by ${item.getRule()}@if(item.getApproversCount() > 0) for ${String.join(", ", item.getApproversList())}@endif until ${Pages.time(item.getExpiresAt())}</span>
            @template.console.statements(held = held)
            @if(item.getKind() == ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
              @template.console.picture(item = item)
            @elseif(view.texts().containsKey(item.getId()))
              <pre class="whole">${view.texts().get(item.getId())}</pre>
            @else
              <p class="unshown">Its content is not shown here. Open it before you approve it.</p>
            @endif
          </div>
        </article>
      @endfor
    </section>
  @endfor
  <p class="links">
    @if(!view.after().isEmpty())<a href="${view.address("")}">First page</a>@endif
    @if(!view.later().isEmpty())<a href="${view.address(view.later())}">Next page</a>@endif
    @if(view.unrequested() > 0)<a href="/?all=true">Also show the ${view.unrequested()} that nobody has asked for</a>@endif
  </p>
  !{List<Item> ofPage = QueueView.approvable(shown);}
  @if(shown.stream().anyMatch(HeldItem::mayReject))
    <form id="decide" class="card decide sticky" method="post" action="/decide">
      <input type="hidden" name="job" value="${job}">
      <input type="hidden" name="all" value="${view.filter().unrequested() ? "true" : "false"}">
      <input type="hidden" name="after" value="${view.after()}">
      @if(ofPage.size() > 1)
        <label><input type="checkbox" class="whole-page" name="${Choices.nameOf("page", ofPage)}" value="${Choices.valueOf(ofPage)}"> All ${ofPage.size()} on this page</label>
      @endif
      @template.console.decide(page = page, mayApprove = !ofPage.isEmpty(), reason = refused.reason())
    </form>
  @elseif(!shown.isEmpty())
    <p class="card">You may read these and not decide on them. That needs the approver role, and one of the rule's groups if it names any.</p>
  @endif
`)
