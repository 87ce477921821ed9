FROM python:3.13-slim

# Add the packages that your command engines need here, such as apertium-eng-spa.
COPY requirements.txt /src/
RUN pip install --no-cache-dir --no-deps -r /src/requirements.txt
COPY pyproject.toml README.md /src/
COPY evalhub /src/evalhub
COPY scoring /src/scoring
COPY templates /src/templates
COPY client /src/client
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --uid 10001 --create-home evalhub \
    && install -d -o evalhub -g evalhub /files

USER 10001
WORKDIR /home/evalhub
ENV EVALHUB_FILES=/files
EXPOSE 8000
CMD ["evalhub", "serve", "--host", "0.0.0.0"]
