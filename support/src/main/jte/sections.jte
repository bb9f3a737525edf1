@import dev.postern.support.page.CacheText
@import dev.postern.support.page.Report
@import dev.postern.support.page.ReportText
@import dev.postern.proto.Artifact
@import dev.postern.proto.Finding
@import dev.postern.proto.api.Job
@import dev.postern.document.Labels
@import dev.postern.support.page.Pages
@param Report report
!{Job job = report.job();}
<dl class="facts">
  @if(job.getSource().hasGit() && !job.getTitle().isEmpty() && !job.getSource().getGit().getUrl().startsWith("file:"))
    <dt>Repository</dt><dd><code>${job.getSource().getGit().getUrl()}</code></dd>
  @endif
  @if(job.getSource().hasPreview() && !job.getTitle().isEmpty())
    <dt>Preview</dt><dd><code>${job.getSource().getPreview().getUrl()}</code></dd>
  @endif
  @if(!job.getSource().getGit().getRef().isEmpty())
    <dt>Ref</dt><dd><code>${job.getSource().getGit().getRef()}</code></dd>
  @endif
  @if(!job.getCommit().isEmpty())
    <dt>Commit</dt><dd><code>${job.getCommit()}</code></dd>
  @endif
  @if(!job.getPushed().isEmpty())
    <dt>Pushed</dt><dd><code>${job.getPushed()}</code></dd>
  @endif
  <dt>Job</dt><dd><code>${job.getId()}</code>, submitted ${Pages.time(job.getCreatedAt())}</dd>
  @if(!job.getReportUrl().isEmpty())
    <dt>Full report</dt><dd><a href="${job.getReportUrl()}" rel="noreferrer">In the runner's console</a>, with all that has not left the runner</dd>
  @endif
  @if(job.hasCache())
    <dt>Cache</dt><dd>${CacheText.of(job.getCache())}</dd>
  @endif
  @if(job.getIsolationValue() != 0)
    <dt>Isolation</dt><dd>${ReportText.isolation(job.getIsolation())}</dd>
  @endif
</dl>

@if(job.hasFailure())
  !{boolean cancelled = job.getOutcome() == dev.postern.proto.Outcome.OUTCOME_CANCELLED;}
  <h2>${cancelled ? "How it ended" : "What went wrong"}</h2>
  <section class="card">
    <span class="badge${cancelled ? "" : " error"}">${Labels.of(job.getFailure().getFailureClass())}</span>
    <h3>In the ${Labels.of(job.getFailure().getPhase())} phase</h3>
    <p class="lines">${ReportText.message(job)}</p>
    <p><strong>What to do:</strong> ${job.getFailure().getRemedy()}</p>
    @template.pictures(pictures = report.otherPictures())
  </section>
@endif

@if(report.leadsWithChanges())
  @template.changes(report = report)
@endif

@if(job.getFindingsCount() > 0)
  <h2>Findings</h2>
@endif
@for(Finding finding : ReportText.inOrder(job))
  <section class="card">
    <span class="badge ${Labels.of(finding.getVerdict())}${finding.getBlocking() ? "" : " advisory"}">${Labels.of(finding.getVerdict())}</span>
    @if(finding.getFlaky())
      <span class="badge flaky">flaky</span>
    @endif
    <h3>${finding.getText().isEmpty() ? finding.getId() : finding.getText()}</h3>
    <span class="quiet"><code>${finding.getId()}</code>@for(String remark : ReportText.remarks(finding)), ${remark}@endfor</span>
    <p class="lines">${ReportText.detail(job, finding)}</p>
    @template.pictures(pictures = report.pictures(finding))
    <p class="attachments">
      @for(Artifact artifact : report.attachments(finding))
        <a href="${report.link(artifact).orElseThrow()}">${artifact.getName()}</a>
      @endfor
    </p>
  </section>
@endfor
@if(!report.quietChecks().isEmpty())
  <section class="card">
    <span class="badge met">met</span>
    <h3>Built-in checks</h3>
    <ul class="checks">
      @for(Finding finding : report.quietChecks())
        <li title="${finding.getId()}">${finding.getText().isEmpty() ? finding.getId() : finding.getText()}</li>
      @endfor
    </ul>
  </section>
@endif

@if(!report.leadsWithChanges())
  @template.changes(report = report)
@endif

@if(job.getPhasesCount() > 0 || job.getPhaseValue() != 0)
  <h2>Phases</h2>
  <div class="card">
    <table class="timeline">
      @for(Report.Bar bar : report.timeline())
        <tr>
          <th scope="row">${bar.phase()}</th>
          <td>${ReportText.seconds(bar.millis())}</td>
          <td><svg viewBox="0 0 1000 10" preserveAspectRatio="none" aria-hidden="true"><rect x="${bar.start()}" width="${bar.width()}" height="10"/></svg></td>
        </tr>
      @endfor
      @if(report.isInAPhase())
        <tr><th scope="row">${Labels.of(job.getPhase())}</th><td>…</td><td><progress aria-label="Under way"></progress></td></tr>
      @endif
    </table>
  </div>
@endif

@if(!report.logs().isEmpty())
  <h2>Logs</h2>
@endif
@for(Report.Log log : report.logs())
  <details class="card" id="log-${log.name()}" open="${log.open()}">
    <summary><code>${log.name()}</code></summary>
    @if(log.cut())
      <p class="quiet">This is the end of the log. All of it is under Artifacts.</p>
    @endif
    <pre tabindex="0">${log.text()}</pre>
  </details>
@endfor

@if(job.getArtifactsCount() > 0)
  <h2>Artifacts</h2>
  <div class="card">
    <table aria-label="Artifacts">
      @for(Artifact artifact : job.getArtifactsList())
        <tr>
          <td><span class="badge ${Labels.of(artifact.getDecision())}">${report.status(artifact)}</span></td>
          <td>${Labels.of(artifact.getKind())}</td>
          <td>
            @if(report.link(artifact).isPresent())
              <a href="${report.link(artifact).get()}">${artifact.getName()}</a>
            @elseif(!artifact.getName().isEmpty())
              ${artifact.getName()}
            @else
              <span class="quiet">Has not left the runner, which knows it as <code>${artifact.getId()}</code></span>
            @endif
          </td>
          <td>${artifact.hasSize() ? ReportText.size(artifact.getSize()) : ""}</td>
        </tr>
      @endfor
    </table>
  </div>
@endif
