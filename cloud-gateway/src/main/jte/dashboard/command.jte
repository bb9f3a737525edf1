@param String text
<div class="command"><pre tabindex="0">${text}</pre><button type="button" class="copy">Copy</button></div>
