// Sends again the form that the server had no room for.
const form = document.getElementById("again");
if (form) setTimeout(() => form.querySelector("button").click(), form.dataset.seconds * 1000);
