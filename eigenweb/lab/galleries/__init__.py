"""Collections and their photos: adding, browsing and editing them."""
