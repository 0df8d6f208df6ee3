"""What askless needs of the computer: downloaded models, optional libraries, and files that outlast a power cut."""
