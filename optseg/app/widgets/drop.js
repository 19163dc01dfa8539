// A place to drop files or a folder. Each file is sent with its path, since a subfolder is a category.

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    for (const own of some) found.push(...(await filesIn(own)));
  }
  return found;
}

export default {
  props: ["label"],
  emits: ["dropped", "failed"],
  data: () => ({ isOver: false, progress: "" }),
  template: `
    <div class="drop" :class="{over: isOver}" @dragover.prevent="isOver = true"
         @dragleave="isOver = false" @drop.prevent="dropped">
      <span v-if="progress">{{ progress }}</span>
      <span v-else>Drop files here, or choose
        <button type="button" @click="$refs.files.click()">a file</button> or
        <button type="button" @click="$refs.folder.click()">a folder</button>
      </span>
      <input ref="files" type="file" multiple hidden :data-for="label" @change="chosen">
      <input ref="folder" type="file" webkitdirectory hidden @change="chosen">
    </div>`,
  methods: {
    async dropped({ dataTransfer }) {
      this.isOver = false;
      const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      await this.send((await Promise.all(entries.map(filesIn))).flat());
    },
    async chosen({ target }) {
      await this.send([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
      target.value = "";
    },
    async send(files) {
      const batch = Math.floor(Math.random() * 1e12);
      try {
        for (const [at, [name, body]] of files.entries()) {
          this.progress = `Copying ${at + 1} of ${files.length}`;
          const query = new URLSearchParams({ name });
          const reply = await fetch(`drop/${batch}?${query}`, { method: "PUT", body });
          if (!reply.ok) return this.$emit("failed", (await reply.json()).detail);
        }
        if (files.length) this.$emit("dropped", batch);
      } catch {
        this.$emit("failed", "The file could not be read. If it is open in another program, close it.");
      } finally {
        this.progress = "";
      }
    },
  },
};
