<script lang="ts">
  let count = $state(0);
</script>

<h1>Welcome to SvelteKit</h1>
<button onclick={() => (count = count + 1)}>Count is {count}</button>
