"""Read the config, rubrics and gold sets again, and put in force what has changed."""
