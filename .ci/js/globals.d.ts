// What the scripts keep on `window`, since Streamlit runs each as a module on its own.
interface Window {
  Plotly?: import("../../metrics/views/web/chart.js").Plotly;
  cutlinePlotly?: Promise<import("../../metrics/views/web/chart.js").Plotly>;
  cutlineAddress?: import("../../pages/widgets/address.js").AddressState;
  cutlineOutbox?: import("../../pages/server/outbox.js").Outbox;
  cutlineDownload?: string;
  cutlineUpload?: XMLHttpRequest;
}
