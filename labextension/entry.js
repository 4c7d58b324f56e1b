// What JupyterLab loads: a module federation container, of the kind that a bundler would write.
// The other files are plain modules, which take every library from the page through shared.js.
// None is in a folder named "static", which browsers are told to cache for good.

{
  const plugins = new URL("plugins.js", document.currentScript.src);

  (window._JUPYTERLAB ??= {}).sycl_widgets = {
    init(packages) {
      this.packages = packages;
    },
    async get() {
      const { default: list } = await import(plugins);
      return () => ({ __esModule: true, default: list });
    },
  };
}
