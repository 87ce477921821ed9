Estimados señores:
Les enviamos adjunto el pedido de cuarenta sillas de oficina.
El plazo de entrega acordado es de diez días hábiles.
Les rogamos que nos envíen el acuse de recibo antes del viernes.
Atentamente, el departamento de compras
Buenos días:
El pedido 4471 tenía que llegar el lunes, pero todavía no lo hemos recibido.
El transportista dice que la mercancía sigue en su almacén.
¿Pueden darnos el número de seguimiento y un nuevo plazo de entrega?
Quedamos a la espera de su respuesta.
Hemos recibido hoy la mercancía, pero tres cajas llegaron rotas.
El conductor anotó los daños en el albarán.
Adjuntamos cuatro fotografías y una copia del albarán.
Preferimos que repongan las piezas sin gastos de envío.
Un saludo, el equipo del almacén
Nos interesa su nueva gama de lámparas.
¿Podrían enviarnos un presupuesto para doscientas unidades?
El presupuesto debe incluir los gastos de envío y el seguro.
Si el precio es bueno, haremos un pedido cada trimestre.
Gracias de antemano.
Estimado cliente:
Lamentamos informarle de que el modelo azul está agotado.
Nuestro proveedor espera nuevas existencias a finales de marzo.
Puede cambiar el color o anular el pedido sin coste.
Disculpe las molestias.
A partir del 1 de junio nuestro almacén tendrá una nueva dirección.
Por favor, avisen al transportista antes del próximo envío.
El muelle de carga abre de ocho a tres.
Cada palé debe llevar el albarán en un lugar visible.
La dirección de facturación no cambia.
La mercancía está retenida en la aduana desde el martes.
Falta el certificado de origen de dos productos.
Nuestro proveedor lo enviará esta tarde por correo electrónico.
Calculamos un retraso de tres días hábiles.
Les mantendremos informados.
Según el albarán, nos han enviado sesenta rollos de papel.
Sin embargo, en el palé solo había cincuenta.
Necesitamos el resto del pedido antes de fin de mes.
Si no tienen existencias, envíennos una nota de abono.
Un saludo, el departamento de compras
Estimado cliente:
La factura 2093 sigue pendiente de pago.
La fecha de vencimiento era el 15 de enero.
Si ya ha hecho la transferencia, envíenos el justificante de pago.
Atentamente, el departamento de contabilidad
Creemos que hay un error en su última factura.
El importe no incluye el descuento del cinco por ciento que figura en el presupuesto.
Además, han cobrado dos veces los gastos de envío.
Les rogamos que emitan una nota de abono por la diferencia.
Quedamos a la espera de su respuesta.
Trabajamos con ustedes desde hace seis años.
Nos gustaría ampliar el plazo de pago de treinta a sesenta días.
A cambio, podemos pagar por domiciliación bancaria.
El cambio se aplicaría a cada factura del próximo ejercicio.
¿Podemos hablarlo por teléfono esta semana?
El banco ha devuelto el recibo de este mes.
Parece que la cuenta de la domiciliación bancaria está cerrada.
El importe pendiente es de 1.250 euros, IVA incluido.
Puede pagarlo con tarjeta o por transferencia.
Gracias por su colaboración.
Cerramos el ejercicio el 31 de diciembre.
Cada proveedor debe enviar sus facturas antes del día 20.
Los auditores necesitan también un extracto de cuenta actualizado.
Las facturas que lleguen más tarde se pagarán en febrero.
Atentamente, el departamento de contabilidad
Hemos aprobado la devolución de su compra.
Recibirá el importe en su tarjeta en cinco días hábiles.
Adjuntamos la nota de abono para su contabilidad.
Los gastos de envío no se reembolsan.
Esperamos volver a verle pronto.
No podemos registrar su factura porque faltan algunos datos.
Debe figurar nuestra razón social completa y el número de pedido.
El IVA tiene que aparecer en una línea aparte.
El plazo de pago empezará cuando recibamos la factura corregida.
Disculpe las molestias.
El coste de la materia prima ha subido mucho este año.
Por eso nuestros precios aumentarán un tres por ciento en abril.
Respetaremos cualquier presupuesto que ya esté firmado.
Encontrará la nueva lista de precios en el archivo adjunto.
Gracias por su confianza.
Buenas tardes a todos:
El consejo de administración se reunirá el jueves a las diez.
El orden del día está en el archivo adjunto.
El primer punto es aprobar el acta de la reunión anterior.
Por favor, confirmen su asistencia.
Tenemos que aplazar la reunión de mañana.
La directora comercial está de baja hasta la próxima semana.
Propongo el miércoles a la misma hora, con el mismo orden del día.
Ya he reservado la sala de reuniones de la segunda planta.
Decidme si os viene bien.
Este año tendremos un puesto en la feria de muestras.
Buscamos dos personas que hablen inglés y alemán.
La empresa paga el viaje, el hotel y las dietas.
La fecha límite para apuntarse es el 9 de mayo.
Un saludo, el departamento de recursos humanos
Desde este mes la nómina solo estará disponible en el portal del empleado.
Cada persona recibirá una contraseña provisional.
Las horas extra de octubre se pagarán en la nómina de noviembre.
Si tienen dudas, escriban al departamento de recursos humanos.
Gracias por su colaboración.
El sábado vamos a actualizar el servidor de correo.
El servicio no funcionará entre las nueve y la una.
Haremos una copia de seguridad el viernes por la noche.
Apaguen el ordenador antes de salir de la oficina.
Un saludo, el servicio técnico
Le envío el borrador del contrato de mantenimiento.
Nuestra abogada ha cambiado la cláusula sobre el plazo de entrega.
El consejo de administración debe aprobarlo antes de la firma.
La fecha límite para sus comentarios es el próximo lunes.
Gracias de antemano.
Gracias por su mensaje.
Estoy de vacaciones y vuelvo el 28 de agosto.
Para pedir un presupuesto, escriba al equipo de ventas.
Si tiene una avería, llame al servicio técnico.
Responderé a su correo a mi regreso.
Os envío el acta de la reunión de ayer.
Las ventas han crecido, pero todavía tenemos demasiadas existencias.
Acordamos buscar un segundo proveedor de materia prima.
Cada equipo presentará su plan antes del final del ejercicio.
Avisadme si falta algo.
