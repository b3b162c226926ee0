// A live answer brings its own list of problems, so the marks that the page was loaded with are out of date.
document.addEventListener("htmx:afterSwap", () => {
  for (const field of document.querySelectorAll(".tool__form .field--error")) {
    field.classList.remove("field--error");
    field.querySelectorAll(".field__error").forEach((message) => message.remove());
    field.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  }
});
