"""Why did it fail? A result's gap from the typical heat, split among the parameters."""
