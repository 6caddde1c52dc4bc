// Gives the server the person's time zone, so that "today" is their day.
document.querySelector("[name=time_zone]").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
