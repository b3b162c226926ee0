// A live answer brings its own list of problems, so the marks that the page was loaded with are out of date.
document.addEventListener("htmx:afterSwap", () => {
  for (const field of document.querySelectorAll(".tool__form .field--error")) {
    field.classList.remove("field--error");
    field.querySelectorAll(".field__error").forEach((message) => message.remove());
    field.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  }
});

// What the reader has unfolded stays unfolded in the next answer.
let unfolded = [];
document.addEventListener("htmx:beforeSwap", () => {
  if (!document.querySelector("#answer summary")) return;
  unfolded = [...document.querySelectorAll("#answer [open] > summary")].map((summary) => summary.textContent);
});
document.addEventListener("htmx:afterSwap", () => {
  for (const summary of document.querySelectorAll("#answer summary")) {
    summary.parentElement.open = unfolded.includes(summary.textContent);
  }
});
