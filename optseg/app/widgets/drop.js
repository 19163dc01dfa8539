// A place to drop files or a folder. Each file is sent with its path, since a subfolder is a category.

/** Return every file in a dropped file or folder, as {path, file}. */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const files = [];
  // A folder gives its entries in portions, of which the last is empty.
  for (;;) {
    const children = await new Promise((resolve) => reader.readEntries(resolve));
    if (children.length === 0) return files;
    for (const child of children) files.push(...(await filesIn(child)));
  }
}

export default {
  props: ["label"],
  // "dropped" has the number of a batch that has arrived whole, and "failed" has a message.
  emits: ["dropped", "failed"],
  data: () => ({ isDraggedOver: false, progressText: "" }),
  template: `
    <div class="drop" :class="{over: isDraggedOver}" @dragover.prevent="isDraggedOver = true"
         @dragleave="isDraggedOver = false" @drop.prevent="uploadDropped">
      <span v-if="progressText">{{ progressText }}</span>
      <span v-else>Drop files here, or choose
        <button type="button" @click="$refs.files.click()">a file</button> or
        <button type="button" @click="$refs.folder.click()">a folder</button>
      </span>
      <input ref="files" type="file" multiple hidden :data-for="label" @change="uploadChosen">
      <input ref="folder" type="file" webkitdirectory hidden @change="uploadChosen">
    </div>`,
  methods: {
    /** Upload the files and folders that were dropped. */
    async uploadDropped({ dataTransfer }) {
      this.isDraggedOver = false;
      const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      const filesOfEntries = await Promise.all(entries.map(filesIn));
      await this.upload(filesOfEntries.flat());
    },
    /** Upload the files that were chosen in the browser's dialog. */
    async uploadChosen({ target }) {
      const files = [...target.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      await this.upload(files);
      target.value = ""; // so that choosing the same file again is a change too
    },
    /** Send files one by one under a new batch number, and then emit "dropped" or "failed". */
    async upload(files) {
      const batch = Math.floor(Math.random() * 1e12);
      try {
        for (const [index, { path, file }] of files.entries()) {
          this.progressText = `Copying ${index + 1} of ${files.length}`;
          const query = new URLSearchParams({ name: path });
          const reply = await fetch(`drop/${batch}?${query}`, { method: "PUT", body: file });
          if (!reply.ok) {
            this.$emit("failed", (await reply.json()).detail);
            return;
          }
        }
        if (files.length > 0) this.$emit("dropped", batch);
      } catch {
        this.$emit("failed", "The file could not be read. If it is open in another program, close it.");
      } finally {
        this.progressText = "";
      }
    },
  },
};
