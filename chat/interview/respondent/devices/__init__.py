"""Which browsers can open an interview: links for another device, and forgetting this one."""
