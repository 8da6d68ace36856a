"""Programs that are recorded, and seeded writers of the formats that only other tools write."""
