for (const tabs of document.querySelectorAll(".tabs")) {
  const buttons = [...tabs.querySelectorAll("[role=tab]")];
  const panels = tabs.querySelectorAll("[role=tabpanel]");
  for (const chosen of buttons) {
    chosen.addEventListener("click", () => buttons.forEach((button, at) => {
      button.ariaSelected = button === chosen;
      panels[at].hidden = button !== chosen;
    }));
  }
}
