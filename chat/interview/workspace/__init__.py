"""The operator's pages, at /manage/."""
