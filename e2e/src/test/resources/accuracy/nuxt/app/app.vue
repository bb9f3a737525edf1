<script setup lang="ts">
const count = ref(0)
</script>

<template>
  <button @click="count = count + 1">Count is {{ count }}</button>
</template>
